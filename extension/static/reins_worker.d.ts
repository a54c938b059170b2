// What the build generates from `extension/worker`.
export default function init(): Promise<unknown>;
export function start(): Promise<void>;
export function on_event(name: string, args: unknown[]): void;
export function held(url: string, isRevisit: boolean): Promise<string | undefined>;
