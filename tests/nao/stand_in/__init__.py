"""A strict stand-in for NAOqi: the maker's libqi on loopback, with the simulator behind its services.

It is written from the maker's manuals and shares no constant with the bridge. It is not NAOqi: it has no
gait and no balance, and where the manuals are silent it shows only what was assumed.
"""
