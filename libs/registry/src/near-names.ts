/** Whether at most two letters added, dropped or replaced make one text the other. */
export function isWithinTwoEdits(one: string, other: string): boolean {
  return isWithin(2, one, other);
}

function isWithin(edits: number, one: string, other: string): boolean {
  if (one === other) return true;
  if (edits === 0 || Math.abs(one.length - other.length) > edits) return false;
  let same = 0;
  while (one[same] === other[same]) same++;
  const rests = (skipped: number, otherSkipped: number): boolean =>
    isWithin(edits - 1, one.slice(same + skipped), other.slice(same + otherSkipped));
  return rests(1, 1) || rests(1, 0) || rests(0, 1);
}
