import { execFileSync, spawnSync } from 'node:child_process';
import { chmodSync, chownSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { atStop, Program, scratchFolder, send, writeFiles } from '@waypost/testing';
import { named, render, renderWith } from './manifests.js';

const buildah = (...args) => execFileSync('buildah', args, { encoding: 'utf8' }).trim();
const childOf = (pid) => Number(execFileSync('pgrep', [`--parent=${pid}`], { encoding: 'utf8' }));

function unpack(image) {
  const copy = buildah('from', '--pull-never', image);
  atStop(() => buildah('rm', copy));
  return { path: buildah('mount', copy), config: JSON.parse(buildah('inspect', '--type=image', image)).OCIv1.config };
}

function environmentOf(container, secret) {
  return container.env.flatMap(({ name, value, valueFrom }) => {
    const given = value ?? secret[valueFrom.secretKeyRef.key];
    if (given === undefined && !valueFrom.secretKeyRef.optional) throw new Error(`The Secret has nothing for ${name}.`);
    return given === undefined ? [] : [[name, given]];
  });
}

/** Makes the volume's folder as a kubelet does, owned by root and the pod's fsGroup, and gives the flags that mount it. */
function mountOf({ name, mountPath, readOnly }, pod, resources) {
  const { configMap, emptyDir } = pod.volumes.find((volume) => volume.name === name);
  const files = configMap && named(resources, 'ConfigMap', configMap.name)?.data;
  if (!files && !emptyDir && !configMap?.optional) throw new Error(`The volume ${name} cannot be made.`);
  const source = join(scratchFolder(), name);
  mkdirSync(source);
  writeFiles(source, files ?? {});
  chownSync(source, 0, pod.securityContext.fsGroup);
  chmodSync(source, 0o2777);
  return [readOnly || configMap ? '--ro-bind' : '--bind', source, mountPath];
}

/** A command that runs the one after it with the pod's user and privileges. */
function confinementOf(pod, container) {
  const { runAsUser, runAsGroup, fsGroup } = pod.securityContext;
  const { allowPrivilegeEscalation, capabilities } = container.securityContext;
  return [
    ...['setpriv', `--reuid=${runAsUser}`, `--regid=${runAsGroup}`, `--groups=${fsGroup}`],
    ...(capabilities.drop.includes('ALL') ? ['--bounding-set=-all', '--inh-caps=-all'] : []),
    ...(allowPrivilegeEscalation === false ? ['--no-new-privs'] : []),
  ];
}

/**
 * Runs a service's image as its base's Deployment describes it, on this process's network. `secret` has the keys of its
 * Secret, and `addresses` the variables that point it at its neighbours. With `assignedId`, the pod has the openshift
 * component, and gets the ids that it leaves open as OpenShift would assign them. `folders` are further mounts.
 */
export async function startPod(service, { secret, addresses, assignedId, folders = {} }) {
  const resources = assignedId ? renderWith('openshift', `base/${service}`) : render(`k8s/base/${service}`);
  const pod = named(resources, 'Deployment', service).spec.template.spec;
  pod.securityContext = { runAsUser: assignedId, runAsGroup: 0, fsGroup: assignedId, ...pod.securityContext };
  const [container] = pod.containers;
  const image = unpack(container.image);
  const env = {
    ...Object.fromEntries(image.config.Env.map((entry) => entry.split(/=(.*)/s, 2))),
    ...Object.fromEntries(environmentOf(container, secret)),
    ...addresses,
    SVC_SERVER_HOST: '127.0.0.1',
    AWS_EC2_METADATA_DISABLED: 'true',
  };
  const sandbox = [
    // bwrap gives up the right to kill the pod's user. Inside this namespace, the kernel ends the pod along with it.
    ...['unshare', '--pid', '--mount-proc', '--kill-child'],
    ...['bwrap', '--bind', image.path, '/', '--proc', '/proc', '--dev', '/dev', '--chdir', image.config.WorkingDir],
    ...container.volumeMounts.flatMap((mount) => mountOf(mount, pod, resources)),
    ...Object.entries(folders).flatMap(([mountPath, source]) => ['--ro-bind', source, mountPath]),
    ...(container.securityContext.readOnlyRootFilesystem ? ['--remount-ro', '/'] : []),
    // As process 1, the entry point gets only the signals that it handles, as in a container.
    ...['--unshare-pid', '--as-pid-1', '--unshare-ipc'],
  ];
  const confinement = confinementOf(pod, container);
  const command = [...sandbox, ...confinement, ...image.config.Entrypoint, ...(image.config.Cmd ?? [])];
  const program = new Program(service, command, { env, stopSignal: 'SIGKILL' });

  const { path, port } = container.readinessProbe.httpGet;
  const url = `http://127.0.0.1:${container.ports.find(({ name }) => name === port).containerPort}`;
  await program.until(async () => (await send(`${url}${path}`).catch(() => undefined))?.status === 200);
  const entryPoint = childOf(childOf(program.pid));
  const inside = [`--target=${entryPoint}`, '--mount', '--pid', '--root', '--wd', ...confinement];
  return {
    url,
    imagePath: image.path,
    kill: () => program.stop(),
    exec: (...words) => spawnSync('nsenter', [...inside, ...words], { env, encoding: 'utf8' }),
    /** Gives the exit code. */
    terminate() {
      process.kill(entryPoint, 'SIGTERM');
      return program.ended;
    },
  };
}
