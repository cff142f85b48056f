"""Another name for `study_playbook.py`, which also measures the usual advice."""

from study_playbook import main

if __name__ == "__main__":
    main()
