"""The paper's claims and its Table 4, beside what the scripts and the certified values show."""
