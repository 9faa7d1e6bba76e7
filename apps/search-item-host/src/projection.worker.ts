import { parentPort } from 'node:worker_threads';
import { project, type ProjectionJob } from './index-types/projection.js';

parentPort?.on('message', (job: ProjectionJob) => void project(job).then((result) => parentPort?.postMessage(result)));
parentPort?.postMessage('ready');
