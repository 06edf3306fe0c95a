// In an exported playground, this runs the same Python that `neuron play` would, in the browser.

async function start(runtime) {
  const { loadPyodide } = await import(`${runtime}pyodide.mjs`);
  const [python, ours] = await Promise.all([loadPyodide({ indexURL: runtime }), fetch("neuron.zip")]);
  python.unpackArchive(await ours.arrayBuffer(), "zip");
  return python.pyimport("neuron.page.playground.replies").reply_to;
}

let started = null;

self.onmessage = async ({ data: { runtime, what, body }, ports: [port] }) => {
  try {
    started ??= start(new URL(runtime, location.href).href);
    port.postMessage(JSON.parse((await started)(what, body)));
  } catch (error) {
    port.postMessage({ error: `Python could not be loaded or run, so reload the page. (${error})` });
  }
};
