"""What a request and its page say about risk. `risk.judge` weighs what these modules find."""
