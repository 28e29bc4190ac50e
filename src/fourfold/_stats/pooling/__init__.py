"""The bivariate binomial model of several studies of one test."""
