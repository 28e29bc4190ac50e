"""Unlabelled rows as a mixture of a validation's two classes."""
