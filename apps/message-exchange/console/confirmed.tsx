import { TroubleNotice } from '@waypost/console/page';
import type { ComponentChildren, JSX, TargetedSubmitEvent } from 'preact';
import { useRef, useState } from 'preact/hooks';

interface Props {
  action: string;
  question: string;
  /** What will happen. */
  children: ComponentChildren;
  /** The fields to fill in. `run` reads them by their names. */
  fields?: ComponentChildren;
  /** Whether it cannot be undone, or shuts somebody out. */
  isGrave?: boolean;
  run: (valueOf: (name: string) => string) => Promise<unknown>;
  /** Called when the dialog closes after an attempt, since a refusal often means that the view is out of date. */
  refresh: () => void;
}

/** A button that asks first. The dialog opens on its first field or on Cancel, and stays open while the action runs or if it fails. */
export function Confirmed({ action, question, children, fields, isGrave, run, refresh }: Props): JSX.Element {
  const dialog = useRef<HTMLDialogElement>(null);
  const [state, setState] = useState<'running' | { error: unknown }>();
  const isRunning = state === 'running';
  const close = (): void => dialog.current?.close();
  const submit = async (event: TargetedSubmitEvent<HTMLFormElement>): Promise<void> => {
    event.preventDefault();
    if (isRunning) return;
    const form = new FormData(event.currentTarget);
    setState('running');
    try {
      await run((name) => (form.get(name) as string).trim());
      setState(undefined);
      close();
      refresh();
    } catch (error) {
      // A browser closes it at the second Escape, whatever the page says.
      dialog.current?.showModal();
      setState({ error });
    }
  };
  const closed = (): void => {
    if (typeof state !== 'object') return;
    setState(undefined);
    refresh();
  };
  return (
    <>
      <button onClick={() => dialog.current?.showModal()}>{action}…</button>
      <dialog
        ref={dialog}
        aria-label={question}
        onCancel={(event) => isRunning && event.preventDefault()}
        onClose={closed}
      >
        <form onSubmit={(event) => void submit(event)}>
          <h2>{question}</h2>
          <p>{children}</p>
          {fields && <div class="fields stacked">{fields}</div>}
          {typeof state === 'object' && <TroubleNotice error={state.error} />}
          <div class="controls">
            <button type="button" aria-disabled={isRunning} onClick={() => !isRunning && close()}>
              Cancel
            </button>
            <button class={isGrave ? 'primary bad' : 'primary'} aria-disabled={isRunning}>
              {action}
            </button>
          </div>
        </form>
      </dialog>
    </>
  );
}
