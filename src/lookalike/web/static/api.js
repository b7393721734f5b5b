// Asking the server. Every failure becomes an Error whose message can be shown.

import { sentence } from "./format.js";

export class Unreachable extends Error {}

export function queryString(parameters) {
  const pairs = Object.entries(parameters).flatMap(([name, value]) => [value ?? []].flat().map((each) => [name, each]));
  return pairs.length ? `?${new URLSearchParams(pairs)}` : "";
}

export const address = (route, parameters = {}) => `/api/v1/${route}${queryString(parameters)}`;

/** A refusal has its `status`, and the `parameter` that it is about, if any. */
export async function ask(route, parameters, options) {
  let response, text;
  try {
    response = await fetch(address(route, parameters), options);
    text = await response.text();
  } catch (error) {
    if (error.name !== "TimeoutError") options?.signal?.throwIfAborted();
    throw new Unreachable("Lookalike is not answering. Is it still running?", { cause: error });
  }
  options?.signal?.throwIfAborted();
  const answer = response.headers.get("content-type") === "application/json" && text ? JSON.parse(text) : null;
  if (response.ok) return answer;
  const { status } = response;
  const { parameter, detail = `the server failed (status ${status}); its terminal may say why` } = answer ?? {};
  const message = parameter ? `The address has a value for “${parameter}” that cannot be used.` : sentence(detail);
  throw Object.assign(new Error(message), { status, parameter });
}

export const pause = (milliseconds) => new Promise((resume) => setTimeout(resume, milliseconds));
