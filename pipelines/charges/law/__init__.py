"""Today's Criminal Law: the charges and their names, and the rules that wording alone cannot settle."""
