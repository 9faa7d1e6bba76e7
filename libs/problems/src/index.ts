export { answerClientError } from './client-error.js';
export { invalidRequest, Problem, problemDocument, unavailable } from './problem.js';
export { ProblemFilter } from './problem.filter.js';
export { sendProblem } from './send-problem.js';
