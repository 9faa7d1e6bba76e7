import type { Finding, Question } from './finding.js';
import { isIncomplete } from './interaction.js';
import type { Applicant } from './situation.js';

/** What the service does not know of the applicant or its environment. */
export function unknownFindings({ applicant, situation: { wasEverDeployedTo, environment } }: Question): Finding[] {
  const found: [Finding['code'], string | false | undefined][] = [
    ['UNKNOWN_CONTRACTS', whyUnknown(applicant)],
    ['UNKNOWN_ENVIRONMENT', !wasEverDeployedTo && `Nothing was ever deployed in ${environment}.`],
    ['UNKNOWN_APP', !applicant.appHasUploads && `No app named ${applicant.appName} has ever uploaded contracts.`],
  ];
  return found.flatMap(([code, message]) => (message ? { code, message } : []));
}

function whyUnknown({ appName, appVersion, own, appHasUploads, twin }: Applicant): string | undefined {
  const app = `${appName} ${appVersion}`;
  if (twin)
    return `${appName} has never uploaded contracts, but ${twin} has. Letter case counts in the name of an app.`;
  if (!own && appHasUploads)
    return `${app} has no upload, though other versions do, so its contracts are unknown. If it uses no messages, upload an empty list.`;
  const incomplete = own?.find(isIncomplete);
  if (!incomplete) return undefined;
  return `The contracts of ${app} are unknown: the key of ${incomplete.messageType} was not stored, and cannot be read from commit ${incomplete.resolvedCommit}. Upload them again.`;
}
