// Calls to the server. Addresses are relative, so that the page works under a proxy's prefix.

export async function health() {
  return (await fetch("health")).json();
}

/** Yields each page, with its picture, as soon as it has been read. */
export async function* pages(job, key) {
  const response = await post(job, key, "stream=true&pictures=true", job.reading.signal);
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let chunk; !(chunk = await reader.read()).done; ) {
    const lines = (rest + chunk.value).split("\n");
    rest = lines.pop();
    for (const line of lines) {
      const result = JSON.parse(line);
      if (result.error) throw new Error(result.error.message);
      yield { ...result.pages[0], picture: result.picture };
    }
  }
}

export async function download(job, key, format) {
  const response = await post(job, key, `format=${format}`, job.whole.signal);
  const name = response.headers.get("Content-Disposition").split("UTF-8''")[1];
  const link = document.createElement("a");
  link.href = URL.createObjectURL(await response.blob());
  link.download = decodeURIComponent(name);
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

async function post(job, key, query, signal) {
  const headers = key ? { Authorization: `Bearer ${key}` } : {};
  const response = await fetch(`v1/ocr?${query}`, { method: "POST", body: job.form, headers, signal });
  if (response.ok) return response;
  const answer = await response.json().catch(() => ({})); // a proxy's errors are not JSON
  const message = answer.error?.message ?? `the server answered ${response.status}`;
  throw Object.assign(new Error(message), { status: response.status });
}
