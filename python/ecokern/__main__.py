from ecokern.cli import main

main()
