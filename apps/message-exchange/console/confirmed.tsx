import { TroubleNotice } from '@waypost/console/page';
import type { ComponentChildren, JSX } from 'preact';
import { useRef, useState } from 'preact/hooks';

interface Props {
  action: string;
  question: string;
  /** What will happen. */
  children: ComponentChildren;
  run: () => Promise<void>;
}

/** A button that asks first. The dialog opens on Cancel, and stays open if the action fails. */
export function Confirmed({ action, question, children, run }: Props): JSX.Element {
  const dialog = useRef<HTMLDialogElement>(null);
  const [state, setState] = useState<'running' | { error: unknown }>();
  const confirm = async (): Promise<void> => {
    setState('running');
    await run();
    dialog.current?.close();
  };
  return (
    <>
      <button onClick={() => dialog.current?.showModal()}>{action}…</button>
      <dialog ref={dialog} aria-label={question} onClose={() => setState(undefined)}>
        <h2>{question}</h2>
        <p>{children}</p>
        {typeof state === 'object' && <TroubleNotice error={state.error} />}
        <div class="controls">
          <button onClick={() => dialog.current?.close()}>Cancel</button>
          <button
            class="primary bad"
            aria-disabled={state === 'running'}
            onClick={() => state !== 'running' && void confirm().catch((error: unknown) => setState({ error }))}
          >
            {action}
          </button>
        </div>
      </dialog>
    </>
  );
}
