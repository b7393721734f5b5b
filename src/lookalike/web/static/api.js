// Asking the server. Every failure becomes an Error whose message can be shown.

import { sentence } from "./format.js";

export class Unreachable extends Error {}

export function queryString(parameters) {
  const pairs = Object.entries(parameters).flatMap(([name, value]) => [value ?? []].flat().map((each) => [name, each]));
  return pairs.length ? `?${new URLSearchParams(pairs)}` : "";
}

export const address = (route, parameters = {}) => `/api/v1/${route}${queryString(parameters)}`;

export async function ask(route, parameters, options) {
  let response;
  try {
    response = await fetch(address(route, parameters), options);
  } catch (error) {
    options?.signal?.throwIfAborted();
    throw new Unreachable("Lookalike is not answering. Is it still running?", { cause: error });
  }
  const answer = await response.json().catch(() => null);
  options?.signal?.throwIfAborted();
  if (response.ok && answer) return answer;
  throw new Error(
    sentence(answer?.detail ?? `the server failed (status ${response.status}); its terminal may say why`),
  );
}

export const pause = (milliseconds) => new Promise((resume) => setTimeout(resume, milliseconds));
