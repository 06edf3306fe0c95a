"""neuron beside its peers: `python benchmarks/peers.py [graphs] [batches] [fits] [curves]`."""

import subprocess
import sys
from importlib import import_module

GROUPS = "graphs", "batches", "fits", "curves"

if len(sys.argv) == 2:
    import_module(sys.argv[1]).run()
else:
    print("| Work | Peer | Its time | Ours | Ratio |\n|---|---|--:|--:|--:|", flush=True)
    # A process each: PyTorch's million objects would slow micrograd's garbage collection.
    for group in sys.argv[1:] or GROUPS:
        subprocess.run([sys.executable, __file__, group], check=True)
