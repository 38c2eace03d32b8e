"""The list of screens, and the frame around them."""

import streamlit as st

from core.errors import UserError
from core.paths import APP_ROOT
from pages.widgets.display import add_styles, problem

# A screen's script is pages/NAME.py, and its address is /NAME.
SCREENS = {
    "Results": {
        "headline": ("Headline", "leaderboard"),
        "breakdown": ("Breakdown", "grid_on"),
        "failures": ("Failures", "report"),
        "page": ("Page", "find_in_page"),
        "recommendation": ("Recommendation", "recommend"),
    },
    "Your pages": {
        "new_run": ("New run", "add_circle"),
        "label": ("Label", "edit_note"),
        "suites": ("Suites", "folder"),
        "runs": ("Runs", "history"),
    },
    "Explore": {
        "shapes": ("Shapes", "category"),
        "cost": ("Cost", "speed"),
        "sweeps": ("Sweeps", "tune"),
        "experiments": ("Experiments", "science"),
        "tune": ("Tune", "auto_fix_high"),
        "compare": ("Compare", "compare_arrows"),
    },
}


def show_screen() -> None:
    st.set_page_config(page_icon=":material/article:", layout="wide")
    sections = {
        section: [
            st.Page(
                APP_ROOT / "pages" / f"{name}.py",
                title=title,
                icon=f":material/{icon}:",
                default=name == "headline",
            )
            for name, (title, icon) in screens.items()
            if (APP_ROOT / "pages" / f"{name}.py").exists()
        ]
        for section, screens in SCREENS.items()
    }
    screen = st.navigation(sections, expanded=True)
    st.set_page_config(page_title=f"{screen.title} · Sixway")
    st.logo(APP_ROOT / "pages" / "widgets" / "logo.svg", size="large")
    add_styles()
    try:
        screen.run()
    except UserError as error:
        problem(str(error))
