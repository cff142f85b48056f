import sys

from crescent_cli.engine.native.background import import_ahead


def test_an_import_ahead_gives_way_sooner_only_while_it_lasts(tmp_path, monkeypatch):
    (tmp_path / "imported_ahead.py").write_text("import sys\ninterval = sys.getswitchinterval()\n")
    monkeypatch.syspath_prepend(tmp_path)
    import_ahead("scipy.optimize").join()  # an earlier test's may still be going
    usual = sys.getswitchinterval()
    import_ahead("imported_ahead").join()
    assert sys.modules.pop("imported_ahead").interval < usual == sys.getswitchinterval()
