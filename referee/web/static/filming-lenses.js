// A phone's back cameras. Asked only for one that faces away, Android may give the ultra-wide lens.

/** Android labels them so in every language, and the lowest number is the main one. */
const ANDROID_BACK = /^camera2? (\d+), facing back/i;

/** Their ids, the main one first. Labels show only once the camera is allowed. Other systems choose well, and give none. */
export async function backLenses() {
  const devices = await navigator.mediaDevices.enumerateDevices().catch(() => []);
  const number = ({ label }) => Number(label.match(ANDROID_BACK)?.[1]);
  const lenses = devices.filter((device) => device.kind === "videoinput" && number(device) >= 0);
  return lenses.sort((a, b) => number(a) - number(b)).map(({ deviceId }) => deviceId);
}
