from streamlit.testing.v1 import AppTest


def screen():
    """Its job is cancelled between the drawing of its button and that of its progress."""
    import threading

    import streamlit as st

    from pages.widgets.actions import NEW
    from pages.widgets.progress import follow_job, job_button
    from sixway.runs.jobs import start_job

    if "job" not in st.session_state:
        go_on = st.session_state["go on"] = threading.Event()
        job = start_job("Reading", lambda progress: go_on.wait(60) and progress("", None))
        st.session_state["job"], st.query_params["start_job"] = job, job.key
    job_button("Start", NEW, "start", "Reading", print)
    st.session_state["job"].cancel()
    st.session_state["go on"].set()
    st.session_state["job"].wait(60)
    follow_job("start")


def test_a_job_that_ends_while_the_screen_is_drawn_frees_its_button():
    shown = AppTest.from_function(screen, default_timeout=60).run()
    assert [info.value for info in shown.info] == ["Reading: cancelled."]
    assert [button.disabled for button in shown.button] == [False]
