from mmvcod.cli.main import main

raise SystemExit(main())
