import { afterAll } from '@jest/globals';
import { stopAll } from '@waypost/local-stack';

afterAll(stopAll);
