"""`alframe serve`: tagging over HTTP, and back ends for Label Studio and INCEpTION."""
