// What the page shows is in its address, after the #, so a search can be sent to a colleague and Back works.

export const place = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

export const linkTo = (parts) => `#${new URLSearchParams(Object.entries(parts).filter(([, value]) => (value ?? "") !== ""))}`;

export function go(parts) {
  location.hash = linkTo(parts);
}
