"""`playbook`: the rules of docs/how-to-win.md. Any change here is a change to that guide."""
