import type { Command } from 'commander';
import { usage } from './failure.js';
import { output } from './output.js';

/** With a filter dropped, these would leave messages out. Elsewhere a script may override a wrapper's default. */
const REFUSING = new Set(['receive', 'find', 'audit']);

/**
 * Commander keeps only the last value of an option, so `--type a --type b` would drop `a` unseen. Options that gather
 * their values are left alone, and so are numbers and the settings that a variable can also give, such as `--url`.
 */
export function guardRepeatedOptions(command: Command): void {
  for (const option of command.options.filter(({ required, envVar }) => required && !envVar)) {
    let earlier: string | undefined;
    command.on(`option:${option.name()}`, () => {
      const given: unknown = command.getOptionValue(option.attributeName());
      const value = given instanceof Date ? given.toISOString() : given;
      if (typeof value !== 'string') return;
      if (earlier !== undefined && earlier !== value) {
        const fault = `--${option.name()} is given as ${earlier} and as ${value}, and takes one value.`;
        if (REFUSING.has(command.name())) throw usage(`${fault} Run the command once for each.`);
        output.notice(`${fault} The last one counts.`);
      }
      earlier = value;
    });
  }
  for (const subcommand of command.commands) guardRepeatedOptions(subcommand);
}
