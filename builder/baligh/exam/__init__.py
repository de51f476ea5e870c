"""Making the `exam` config: four-choice items from a release's test split. docs/exam.md has the rules."""
