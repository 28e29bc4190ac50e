"""The script that draws a page's charts: Vega, Vega-Lite and what they use, with their licence notices."""

from contextlib import suppress
from functools import cache
from pathlib import Path

from fourfold._core.errors import FourfoldError
from fourfold._core.files import write_whole


def _bundle() -> str:
    """Bundling takes seconds and always gives the same script, so the user's cache keeps it."""
    import platformdirs
    import vl_convert

    versions = (
        vl_convert.get_vega_version(),
        vl_convert.get_vegalite_versions()[-1],
        vl_convert.get_vega_embed_version(),
    )
    kept = platformdirs.user_cache_path("fourfold", appauthor=False) / f"vega-{'-'.join(versions)}.js"
    with suppress(OSError):
        return kept.read_text(encoding="utf-8")
    bundle = vl_convert.javascript_bundle("window.vegaEmbed = vegaEmbed;").replace("\r", "")
    with suppress(OSError, FourfoldError):
        kept.parent.mkdir(parents=True, exist_ok=True)
        write_whole({kept: bundle.encode()})
    return bundle


@cache
def script() -> str:
    notices = (Path(__file__).parent / "assets" / "notices.txt").read_text(encoding="utf-8")
    return f"/*!\n{notices}*/\n(() => {{\n{_bundle()}\n}})();"
