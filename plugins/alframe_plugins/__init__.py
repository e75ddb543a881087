"""The plugins that ship with alframe. Each subpackage is one entry point, and uses only public names."""
