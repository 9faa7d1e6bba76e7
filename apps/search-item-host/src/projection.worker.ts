import { project, type ProjectionJob } from './index-types/projection.js';

process.on('message', (job: ProjectionJob) => void project(job).then((result) => process.send?.(result)));
process.send?.('ready');
