import { STATUS_CODES, type IncomingMessage } from 'node:http';
import { Catch, HttpException, Logger, type ArgumentsHost, type ExceptionFilter } from '@nestjs/common';
import type { Response } from 'express';
import { Counter } from 'prom-client';
import { commonProblem, invalidRequest } from './catalogue.js';
import { Problem } from './problem.js';
import { sendProblem, type Turn } from './send-problem.js';

const problems = new Counter({
  name: 'waypost_problems_total',
  help: 'Problem documents, by their code.',
  labelNames: ['status', 'code'],
});
// A series that first appears at 1 shows no increase, and the first 500 is the one to be told of.
problems.inc({ status: 500, code: 'INTERNAL_ERROR' }, 0);

/** The one place where an error becomes a response. */
@Catch()
export class ProblemFilter implements ExceptionFilter {
  private readonly logger = new Logger('problems');

  constructor(private readonly turn: Turn) {}

  catch(error: unknown, host: ArgumentsHost): void {
    const request = host.switchToHttp().getRequest<IncomingMessage>();
    const response = host.switchToHttp().getResponse<Response>();
    const problem = toProblem(error);
    response.locals.code = problem.code;
    problems.inc({ status: problem.status, code: problem.code });
    if (problem.status >= 500) {
      const entry = {
        msg: problem.message,
        code: problem.code,
        requestId: response.getHeader('x-request-id'),
        err: problem.cause,
      };
      if (problem.status === 503) this.logger.warn(entry);
      else this.logger.error(entry);
    }
    // Once the status is out, only a broken connection tells the client that the body is not whole.
    if (response.headersSent) response.destroy();
    else sendProblem(request, response, problem, this.turn);
  }
}

function toProblem(error: unknown): Problem {
  if (error instanceof Problem) return error;
  if (error instanceof URIError) return invalidRequest('The path has a malformed percent-encoding.');
  if (error instanceof HttpException && error.getStatus() < 500) {
    const status = error.getStatus();
    const code = error.errorCode ?? (STATUS_CODES[status] ?? 'Error').toUpperCase().replaceAll(' ', '_');
    return new Problem(status, code, error.message);
  }
  return commonProblem('INTERNAL_ERROR', undefined, { cause: error });
}
