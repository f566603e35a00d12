// Builds the page from top to bottom.

startTheme();
showOverview();
showDigest();
showFindings();
showNotices();
showTests();
showTimeline();
showCharts();
byId('plain').remove();
byId('top').hidden = false;
followAddress();
