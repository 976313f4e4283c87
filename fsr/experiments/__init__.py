"""The paper's tables, as declarations over one runner."""
