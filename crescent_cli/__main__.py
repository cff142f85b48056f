from crescent_cli.cli import main

if __name__ == "__main__":
    main()
