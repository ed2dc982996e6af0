from satir.cli import main

main()
