import { eventFiles, sql } from '@waypost/testing';
import fc from 'fast-check';
import { landscapeOn, newRegistry, startContracts, TYPE } from './contract-service.js';

const service = await startContracts();
/** A reader reads its own version and those below it. */
const registry = newRegistry(eventFiles(TYPE, { '1.0.0': 'int a;', '2.0.0': 'long a;', '3.0.0': 'double a;' }));
const commitHash = registry.git('rev-parse', 'HEAD');

const SCHEMAS = ['1.0.0', '2.0.0', '3.0.0'];
/** Apps that only ever ask. Each version of one has the schema of that name. */
for (const role of ['CONSUMER', 'PRODUCER']) {
  const { contract } = landscapeOn(service, registry);
  for (const schema of SCHEMAS) await service.upload(role, schema, [contract(role, schema, { commitHash })]);
}

/** What really runs and what lies on the topic, beside a gate that only hears what pipelines tell it. */
class World {
  private readonly place = landscapeOn(service, registry);
  private readonly uploads = new Map();
  private readonly deployed = new Map();
  private readonly previous = new Map();
  /** Those that got a yes and have not ended, oldest first. */
  private rollouts = [];
  private written = new Set();
  readonly answers = [];

  async open() {
    await this.place.deploy('bystander', [], '1');
  }

  async upload({ app, version, uses }) {
    const contracts = uses.map(({ role, schema }) => this.place.contract(role, schema, { commitHash }));
    expect((await service.upload(this.nameOf(app), version, contracts)).status).toBe(201);
    this.uploads.set(`${app} ${version}`, [...uses]);
  }

  async reserve({ app, version, startsAtOnce }) {
    const uses = this.uploads.get(`${app} ${version}`);
    if (!uses) return;
    const { status } = await this.tell('PUT', { app, version }, ['reservation'], { strict: true });
    this.answers.push(status);
    if (status !== 201) return;
    const earlier = this.rollouts.find((one) => one.app === app && one.version === version);
    // A pipeline that has uploaded again takes over from the one before it. Otherwise this only renews.
    if (earlier?.uses === uses) return;
    this.rollouts = [...this.rollouts.filter((one) => one !== earlier), { app, version, uses, started: startsAtOnce }];
  }

  async release(step) {
    await this.upload(step);
    await this.reserve(step);
  }

  async rollBack({ app }) {
    await this.reserve({ app, version: this.previous.get(app), startsAtOnce: true });
  }

  async finish({ pick }) {
    const rollout = this.picked(pick);
    if (!rollout) return;
    await this.tell('PUT', rollout);
    const place = this.rollouts.indexOf(rollout);
    this.rollouts = this.rollouts.filter(({ app }, index) => app !== rollout.app || index > place);
    this.previous.set(rollout.app, this.deployed.get(rollout.app)?.version);
    this.deployed.set(rollout.app, rollout);
  }

  async fail({ pick }) {
    const rollout = this.picked(pick);
    if (rollout) await this.tell('DELETE', rollout, ['reservation'], { started: rollout.started });
    this.rollouts = this.rollouts.filter((one) => one !== rollout);
  }

  async timeOut({ pick }) {
    const rollout = this.picked(pick);
    const expire = 'UPDATE reservation SET expires_at = now() WHERE app_name = $1 AND app_version = $2';
    if (rollout) await sql(service.databaseUrl, expire, [this.nameOf(rollout.app), rollout.version]);
    this.rollouts = this.rollouts.filter((one) => one !== rollout);
  }

  async undeploy({ app }) {
    await service.call('DELETE', ['deployments', this.nameOf(app), this.place.environment]);
    this.deployed.delete(app);
  }

  async waitOutBacklog() {
    const age = `UPDATE retired_deployment SET retired_at = retired_at - interval '8 days';
      UPDATE reservation SET expires_at = expires_at - interval '8 days'`;
    await sql(service.databaseUrl, age);
    [this.rollouts, this.written] = [[], new Set()];
  }

  /** Every running producer writes, and then these readers meet a message that they cannot read. */
  failingReaders() {
    const running = [...this.deployed.values(), ...this.rollouts.filter(({ started }) => started)];
    const uses = running.flatMap(({ uses, ...app }) => uses.map((use) => ({ ...app, ...use })));
    for (const { role, schema } of uses) if (role === 'PRODUCER') this.written.add(schema);
    return uses.filter(({ role, schema }) => role === 'CONSUMER' && [...this.written].some((other) => other > schema));
  }

  /** Of the newcomers that would meet or cause such a message, those that come closest to fitting and get a yes. */
  async wrongYeses() {
    const uses = [...this.deployed.values(), ...this.rollouts].flatMap((one) => one.uses);
    const schemasOf = (wanted) => uses.filter(({ role }) => role === wanted).map(({ schema }) => schema);
    const newcomers = {
      CONSUMER: SCHEMAS.findLast((schema) =>
        [...this.written, ...schemasOf('PRODUCER')].some((other) => other > schema),
      ),
      PRODUCER: SCHEMAS.find((schema) => schemasOf('CONSUMER').some((other) => other < schema)),
    };
    const wrong = [];
    for (const newcomer of Object.entries(newcomers).filter(([, schema]) => schema)) {
      const path = ['deployments', 'compatibility', ...newcomer, this.place.environment];
      if ((await service.call('GET', path, { query: { strict: true } })).status !== 412) wrong.push(newcomer);
    }
    return wrong;
  }

  private picked(pick) {
    return this.rollouts[pick % this.rollouts.length];
  }

  private nameOf(app) {
    return `${app}-${this.place.environment}`;
  }

  private tell(method, { app, version }, end = [], query = {}) {
    return service.call(method, ['deployments', this.nameOf(app), version, this.place.environment, ...end], { query });
  }
}

const WEIGHTS = {
  release: 9,
  finish: 5,
  upload: 3,
  reserve: 2,
  fail: 2,
  rollBack: 2,
  timeOut: 2,
  undeploy: 1,
  waitOutBacklog: 1,
};
const use = fc.record({
  role: fc.constantFrom('PRODUCER', 'CONSUMER'),
  schema: fc.constantFrom(...SCHEMAS),
});
const step = fc.record({
  action: fc.constantFrom(...Object.entries(WEIGHTS).flatMap(([action, weight]) => Array(weight).fill(action))),
  app: fc.constantFrom('a', 'a', 'b'),
  version: fc.constantFrom('1', '2', '3'),
  uses: fc.oneof({ weight: 5, arbitrary: fc.tuple(use) }, { weight: 1, arbitrary: fc.array(use, { maxLength: 2 }) }),
  startsAtOnce: fc.constantFrom(true, true, false),
  pick: fc.nat(5),
});

test('after no strict yes does a running reader meet a message that it cannot read', async () => {
  const answers = [];
  const property = fc.asyncProperty(fc.noBias(fc.array(step, { minLength: 20, maxLength: 20 })), async (steps) => {
    const world = new World();
    await world.open();
    for (const [index, one] of steps.entries()) {
      await world[one.action](one);
      expect([index, world.failingReaders(), await world.wrongYeses()]).toEqual([index, [], []]);
    }
    answers.push(...world.answers);
  });
  const [seed, numRuns] = [Number(process.env.GATE_SEED ?? 1), Number(process.env.GATE_LIVES ?? 20)];
  await fc.assert(property, { seed, numRuns, endOnFailure: true });
  // A gate that always said no would pass too.
  for (const status of [201, 412]) expect(answers.filter((one) => one === status).length).toBeGreaterThan(numRuns);
}, 900_000);
