"""The `quote` task: quotations and their authors, chosen together by weighted interval scheduling."""
