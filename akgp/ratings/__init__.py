"""Human evaluation: studies, ratings and agreement."""
