let listener: ((command: readonly string[]) => void) | undefined;

/** `--debug` listens here for every program that is run and every request to a cluster. */
export function onDebug(listen: (command: readonly string[]) => void): void {
  listener = listen;
}

export function debug(command: readonly string[]): void {
  listener?.(command);
}
