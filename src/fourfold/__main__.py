import sys

from fourfold._cli.main import main

sys.exit(main())
