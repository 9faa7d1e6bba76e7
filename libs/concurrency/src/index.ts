export { BackgroundLoops } from './background-loops.js';
export { Batcher } from './batcher.js';
export { CallerKey } from './caller-key.js';
export { CallerLimit } from './caller-limit.js';
export { FairSlots } from './fair-slots.js';
export { LongPolls, type Wait, type Watch } from './long-polls.js';
export { MemoryBudget, type Claim } from './memory-budget.js';
export { Shutdown } from './shutdown.js';
export { noteRequest, takeTurn, takeTurnToDiscard } from './turns.js';
