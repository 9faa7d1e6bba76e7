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

/** A button that asks first. The dialog opens on Cancel, and stays open while the action runs or if it fails. */
export function Confirmed({ action, question, children, run }: Props): JSX.Element {
  const dialog = useRef<HTMLDialogElement>(null);
  const [state, setState] = useState<'running' | { error: unknown }>();
  const isRunning = state === 'running';
  const close = (): void => dialog.current?.close();
  const fail = (error: unknown): void => {
    // A browser closes it at the second Escape, whatever the page says.
    dialog.current?.showModal();
    setState({ error });
  };
  const confirm = (): void => {
    setState('running');
    run().then(close, fail);
  };
  return (
    <>
      <button onClick={() => dialog.current?.showModal()}>{action}…</button>
      <dialog
        ref={dialog}
        aria-label={question}
        onCancel={(event) => isRunning && event.preventDefault()}
        onClose={() => setState(undefined)}
      >
        <h2>{question}</h2>
        <p>{children}</p>
        {typeof state === 'object' && <TroubleNotice error={state.error} />}
        <div class="controls">
          <button aria-disabled={isRunning} onClick={() => !isRunning && close()}>
            Cancel
          </button>
          <button class="primary bad" aria-disabled={isRunning} onClick={() => !isRunning && confirm()}>
            {action}
          </button>
        </div>
      </dialog>
    </>
  );
}
