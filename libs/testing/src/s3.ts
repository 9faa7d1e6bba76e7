import { randomBytes } from 'node:crypto';
import { atStop, freePort, Program, scratchFolder } from '@waypost/local-stack';

export interface TestS3 {
  program: Program;
  settings: { bucket: string; endpoint: string; region: string; accessKeyId: string; secretAccessKey: string };
  /** The keys of all objects, and of the unfinished upload of `key`, since MinIO lists those by exact key only. */
  keys: (key?: string) => Promise<string[]>;
}

/** MinIO, with one empty bucket. */
export async function startS3({ region = 'us-east-1', objectLock = false } = {}): Promise<TestS3> {
  // Loading it takes a moment, which the many tests without S3 are spared.
  const {
    CreateBucketCommand,
    ListMultipartUploadsCommand,
    paginateListObjectsV2,
    PutObjectLockConfigurationCommand,
    S3Client,
  } = await import('@aws-sdk/client-s3');
  const address = `127.0.0.1:${await freePort()}`;
  const credentials = { accessKeyId: 'waypost', secretAccessKey: randomBytes(12).toString('hex') };
  const env = {
    PATH: process.env.PATH,
    HOME: scratchFolder(),
    MINIO_ROOT_USER: credentials.accessKeyId,
    MINIO_ROOT_PASSWORD: credentials.secretAccessKey,
    MINIO_SITE_REGION: region,
    MINIO_UPDATE: 'off',
    MINIO_BROWSER: 'off',
  };
  const program = new Program('MinIO', ['minio', 'server', scratchFolder(), '--address', address], {
    env,
    stopSignal: 'SIGKILL',
  });
  const settings = { bucket: 'messages', endpoint: `http://${address}`, region, ...credentials };
  const client = new S3Client({
    endpoint: settings.endpoint,
    region: settings.region,
    credentials,
    forcePathStyle: true,
  });
  atStop(() => client.destroy());
  const Bucket = settings.bucket;
  await program.until(() =>
    client.send(new CreateBucketCommand({ Bucket, ObjectLockEnabledForBucket: objectLock })).catch(() => undefined),
  );

  if (objectLock) {
    const Rule = { DefaultRetention: { Mode: 'GOVERNANCE' as const, Days: 1 } };
    const ObjectLockConfiguration = { ObjectLockEnabled: 'Enabled' as const, Rule };
    await client.send(new PutObjectLockConfigurationCommand({ Bucket, ObjectLockConfiguration }));
  }

  async function keys(key?: string): Promise<string[]> {
    const objects = [];
    for await (const { Contents = [] } of paginateListObjectsV2({ client }, { Bucket })) objects.push(...Contents);
    const { Uploads = [] } = await client.send(new ListMultipartUploadsCommand({ Bucket, Prefix: key }));
    return [...objects, ...Uploads].map(({ Key = '' }) => Key);
  }
  return { program, settings, keys };
}
