"""The web app: forms made from the commands' declarations, served to one user on this computer."""
