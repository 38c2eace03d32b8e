// Trades a sign-in for a cookie, and returns to the address that was asked for before OIDC.
const WANTED = "sixway wanted";
let traded;

export default function ({ data }) {
  if (!data.token) {
    sessionStorage.setItem(WANTED, location.href);
    // A message about the last member's work would stay up for some seconds over the sign-in.
    document.querySelectorAll('[data-testid="stToast"] button').forEach((close) => close.click());
  } else if (traded !== data.token) {
    traded = data.token;
    fetch(`${data.root}_sixway/cookie`, { method: "POST", body: data.token }).then((response) => {
      const wanted = sessionStorage.getItem(WANTED);
      sessionStorage.removeItem(WANTED);
      document.documentElement.dataset.signedIn = response.ok;
      if (data.resume && wanted && wanted !== location.href) location.replace(wanted);
    });
  }
}
