import sys

from neuron.cli.main import main

sys.exit(main())
