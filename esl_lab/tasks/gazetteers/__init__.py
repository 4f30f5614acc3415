"""The files under the setting `lexicons`: lists of names, tables of words' values, and Brown clusters."""
