"""The learner, its rules, the pipeline that feeds it, and stored feedback."""
