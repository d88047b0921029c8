from jingpac.cli import main

main()
