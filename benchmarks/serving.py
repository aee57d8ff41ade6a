"""placeholder"""

serving = None
