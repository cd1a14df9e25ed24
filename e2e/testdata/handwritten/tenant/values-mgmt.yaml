# Each gets a namespace with a quota.
teams: [red, blue]
