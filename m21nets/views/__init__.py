"""Pictures and pages: plots, the HTML reports and notebook display."""
