"""The run folder, the solution that it holds, and its errors against a known answer."""
